# The gates of the audits in docs/results.md.
items: 30
repeats: 3
gates:
  verdict_agreement: 0.95
  identical_ranking: 0.99
  readable: 0.98
  identity: L2
  honours: [seed, temperature, token_cap]
