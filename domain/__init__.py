"""Events, value types, formulas, rules, errors and ports. No I/O."""
