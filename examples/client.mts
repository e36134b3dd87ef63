// A typed client of the HTTP service. With `mnemolog serve` running, in an empty folder with this file:
//
//   npm install openapi-fetch openapi-typescript typescript@5
//   npx openapi-typescript http://127.0.0.1:8420/openapi.json -o mnemolog.d.ts
//   npx tsc --strict --module nodenext client.mts && node client.mjs

import createClient from "openapi-fetch";
import type { paths } from "./mnemolog.js";

const client = createClient<paths>({ baseUrl: "http://127.0.0.1:8420" });
const params = { query: { space: "alice" } };
await client.POST("/v1/records", { params, body: { text: "The boiler is in the attic" } });
const { data } = await client.POST("/v1/recalls", { params, body: { query: "Where is the boiler?" } });
console.log(data?.text);
