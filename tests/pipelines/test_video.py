"""Gymnasium's `RecordVideo`. It needs MoviePy, which holds Pillow at an older release."""

import gymnasium
import numpy as np
import pytest
from interop import IDS, MATRIX_IDS, moves
from moviepy import VideoFileClip

import relenv  # noqa: F401 - registers the ids

pytestmark = pytest.mark.pipeline


@pytest.mark.parametrize("id", IDS)
def test_record_video_writes_every_frame(id, tmp_path):
    size = {"n": 3, "m": 3} if id in MATRIX_IDS else {}
    env = gymnasium.make(id, render_mode="rgb_array", **size)
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"))
    frames = [env.unwrapped.render() for _ in moves(env)]
    env.close()
    assert len({frame.tobytes() for frame in frames}) == len(frames)
    with VideoFileClip(next(tmp_path.glob("videos/*.mp4"))) as clip:
        stored = list(clip.iter_frames())
    assert len(stored) == len(frames)
    assert np.abs(stored[-1] - frames[-1].astype(int)).mean() < 3
