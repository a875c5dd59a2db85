import threading
from concurrent.futures import ThreadPoolExecutor

from overcloud_pack.caching import cached_property


def test_two_objects_compute_one_property_at_the_same_time_and_only_once():
    both_inside, calls = threading.Barrier(2, timeout=30), []

    class Preview:
        @cached_property
        def answer(self):
            calls.append(self)
            return both_inside.wait()

    previews = [Preview(), Preview()]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda preview: preview.answer, previews)) == [0, 1]
    assert sorted(preview.answer for preview in previews) == [0, 1]
    assert len(calls) == 2
