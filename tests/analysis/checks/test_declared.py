"""The declared statistics of signals against their rows."""

import numpy as np

from ...support.recordings import Recordings, arm, assessment_of


def declared_for(values):
    return {"state": {name: getattr(np, name)(values.astype(float), axis=0) for name in ("min", "max", "mean", "std")}}


def test_wrong_statistics_of_many_episodes_and_fields_make_one_finding():
    recordings = [arm(seed) for seed in range(8)]
    declared = {10 * at: declared_for(each["state"]) for at, each in enumerate(recordings)}

    def said():
        findings = assessment_of(Recordings(recordings, declared)).findings
        return [(each.episode, each.message) for each in findings if each.check == "statistics"]

    for episode, more in (10, 0.5), (20, 2), (50, 1):
        declared[episode]["state"]["max"][0] += more
    ((episode, message),) = said()
    assert episode is None
    assert message.startswith("In 3 episodes. At worst, in episode 20: The max of state[shoulder] is")
    declared[None] = {"state": {"min": np.full(5, -7.0)}, "action": {"max": np.full(5, 3.0)}}
    ((_, message),) = said()
    assert " are wrong too. 3 episodes also declare wrong values of their own." in message


def test_an_episodes_statistic_is_judged_by_the_range_of_all():
    recordings = [arm(seed) for seed in range(4)]
    recordings[0]["state"][:, 0] = 0
    declared = {0: declared_for(recordings[0]["state"])}
    declared[0]["state"]["std"][0] = 0.002
    assert "statistics" not in {each.check for each in assessment_of(Recordings(recordings, declared)).findings}
