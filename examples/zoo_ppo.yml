# Settings for RL Zoo: of its own ppo, and of the maskable_ppo that zoo_ppo.py adds.
relenv/Reveal-v0:
  policy: MlpPolicy
  n_envs: 32
  n_timesteps: 100000
  n_steps: 64
  batch_size: 256
  n_epochs: 4
  learning_rate: 0.002
  gamma: 1.0
