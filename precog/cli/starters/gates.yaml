# What a judge must reach. It is hashed into the ledger before the first call. Run: precog judge audit sweep.yaml
items: 50           # drawn at random; answers to one question come together
repeats: 3          # idle, and as many again under load
# band: 1           # two scores agree if they are this close
# max_calls: 1000   # a hard cap a day, for each judge's audit

gates:                          # shares from 0 to 1, each the least that is allowed
  verdict_agreement: 0.95       # two repeats give the same verdict
  readable: 0.98                # a reply has a verdict
  # score_agreement: 0.9
  # rank_correlation: 0.9       # also pair_agreement, winner_agreement and identical_ranking
  # resolves: 2                 # points between two scores on the whole data set
  # identity: L1                # a dated snapshot; L2 is your own weights
  # honours: [seed, temperature, token_cap]
