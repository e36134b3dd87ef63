import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

CHECKS = [not_a_server_error, response_schema_conformance]
schemathesis.serializer.alias("application/x-ndjson", "text/plain")


def test_generated_requests_meet_no_server_error_and_get_what_is_documented(app, space, bearer):
    note = space.remember("Noor lives in Porto", session="s")
    recall = space.recall("Noor", session="s")
    headers, statuses = bearer(role="admin", spaces=None), set()
    schema = schemathesis.openapi.from_asgi("/openapi.json", app)
    for operation in (each.ok() for each in schema.get_all_operations()):
        # Real ids, or few requests would get past "not found".
        id = recall.id if "/recalls/" in operation.path else note.id
        fixed = {"path_parameters": {"id": id}} if "{id}" in operation.path else {}

        @settings(max_examples=3, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(**fixed))
        def check(case):
            if "space" in case.query and case.path != "/v1/erase":
                case.query["space"] = "alice"
            statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

        check()
    assert statuses >= {200, 204, 422}
