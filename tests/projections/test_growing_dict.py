import sys

import pytest

from mnemolog.projections.state.projection import GrowingDict


@pytest.mark.parametrize("walk", ["__iter__", "keys", "values", "items"])
def test_it_can_be_walked_though_it_grows_between_any_two_steps(walk):
    growing = GrowingDict({0: 0})

    def add_as_another_thread_might(frame, event, _):
        frame.f_trace_opcodes = True
        growing[len(growing)] = len(growing)
        return add_as_another_thread_might

    before = sys.gettrace()
    sys.settrace(add_as_another_thread_might)
    try:
        walked = list(getattr(growing, walk)())
    finally:
        sys.settrace(before)
    assert walked and walked == list(getattr(growing, walk)())[: len(walked)]
