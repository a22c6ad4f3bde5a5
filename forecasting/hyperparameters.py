"""The constants of the forecasting model, in the order in which a forecast meets them.

Variances, standard deviations and effects are in logits (see `regression.logits`) unless a comment says points.
A stored fit holds what was learned, but not these values, so run `make data` after you change one.
"""

# --- The logit scale (regression.logits)

# Scores are padded by this many points at each end, so that 0 and 100 have finite logits.
LOGIT_PADDING = 3.0
# The soft floor under a forecast lies at this share of the chance score.
SOFT_FLOOR_SHARE = 0.97
# The soft floor bends over about this many points.
SOFT_FLOOR_WIDTH = 2.5
# This share of a forecast ignores the soft floor, so that the order of two forecasts survives it.
SOFT_FLOOR_LEAK = 0.08

# --- Reading a description (description.card_index, description.reading)

# A card's closeness to a text is this weighted mean of their similarities in words, meaning and demands.
CLOSENESS_WEIGHTS = (0.25, 0.45, 0.3)
# A text's nearness to the corpus is measured on this many of the closest cards.
NEARNESS_CARDS = 10
# Whether a text describes a task at all is judged on this many of the closest cards.
TOPICALITY_CARDS = 3
# The kernel that corrects estimated ratings gives these weights to words, meaning and demands.
RATING_KERNEL_WEIGHTS = (0.4, 0.3, 0.3)
# That kernel falls at this rate as two embeddings move apart.
RATING_KERNEL_SHARPNESS = 2
# The rating errors of one family's cards share this variance.
RATING_FAMILY_VARIANCE = 0.05
# Each rated card's error has this variance of its own.
RATED_CARD_VARIANCE = 0.12
# A card without ratings gets so large a variance that it teaches nothing.
UNRATED_CARD_VARIANCE = 1e4
# A task has fixed options when the ratings give the closed formats more than this share.
CLOSED_FORMAT_SHARE = 0.25
# A task goes from an ordinary job to a challenge as the estimate of its purpose passes through this range.
CHALLENGE_RANGE = (0.25, 0.65)

# --- The training sample (model.training)

# A family weighs as much as this many records at most, in a fit and in an evaluation.
RECORDS_A_FAMILY = 4
# At least this many records are drawn from each family that has them.
DRAWS_A_FAMILY = 16
# A small corpus can afford more of each family, up to about this many records in all.
SAMPLE_RECORDS = 4000
# No more cards than this are fitted on, because memory grows with the square of their number.
MAX_CARDS = 5000
# Trees are cross-fitted in this many folds of families.
FOREST_FOLDS = 5
# Each split of a tree chooses among this share of the inputs.
FOREST_FEATURE_SHARE = 0.6

# --- Facts about a model and its setup (model.model_facts)

# The intercept enters as a fact of this size, which gives it a wide prior.
INTERCEPT_SCALE = 3.0
# Sizes are centred on this base-10 logarithm of billions of parameters.
TYPICAL_LOG_SIZE = 1.2
# Release dates are centred on this year.
TYPICAL_RELEASE_YEAR = 2024.8
# Models of undisclosed size have a trend of their own over time, whose prior is scaled by this.
UNDISCLOSED_TREND_SCALE = 0.5
# Shots beyond this number add nothing.
MOST_USEFUL_SHOTS = 10
# This many shots count as one unit, on a logarithmic scale.
UNIT_SHOTS = 5
# A setup that is not stated counts as 0, so stated ones are centred on the typical use of shots,
TYPICAL_SHOTS = 0.3
# on the typical use of chain of thought,
TYPICAL_CHAIN_OF_THOUGHT = 0.5
# and on the typical use of tools.
TYPICAL_TOOLS = 0.2
# Being a reasoning model is centred on this share of models.
TYPICAL_REASONING = 0.4

# --- Abilities (model.abilities, model.ability_fit)

# Each model has this many skills beside its general ability.
SKILLS = 4
# Alternating least squares runs for this many rounds.
ABILITY_ROUNDS = 8
# One score has this standard deviation around what the model's traits explain.
SCORE_DEVIATION = 0.35
# The effect of each fact about a model has this prior standard deviation.
FACT_DEVIATION = 0.5
# The effect of a maker has this prior standard deviation.
MAKER_DEVIATION = 0.2
# The effect of a line of models has this prior standard deviation.
LINE_DEVIATION = 0.15
# What a model has apart from its facts, maker and line has this prior standard deviation.
MODEL_DEVIATION = 0.15
# The prior variance of a skill is this many times that of general ability.
SKILL_VARIANCE_RATIO = 10
# Skills are scaled to a standard deviation of 1, but one that varies less than this stays small.
LEAST_SKILL_DEVIATION = 0.05
# The effects of effort, shots, chain of thought, tools and attempts have these prior standard deviations. Chain of
# thought gets no effect of its own: it helps on some tasks and harms on others, so it is all in the loadings.
SETUP_DEVIATIONS = (0.5, 0.5, 0.001, 0.5, 0.5)
# A task's loadings have these prior standard deviations, in the order of a model's traits.
LOADING_DEVIATIONS = (0.3, *[0.12] * SKILLS, 0.3, 0.6, 0.3, 0.5)
# A task's level has this prior precision, which leaves it all but free.
LEVEL_PRECISION = 1e-4
# Each of a model's n scores in one family weighs n to the power of minus this.
FAMILY_DISCOUNT = 0.7
# Each of a model's n scores on one task and metric weighs n to the power of minus this.
REPEAT_DISCOUNT = 0.5
# Beyond this total weight, a model's scores from one source count by the square root of their weight.
SOURCE_WEIGHT = 30
# This year stands in for every release date in a corpus that has none.
UNDATED_CORPUS_YEAR = 2025.0
# A model without scores or a date is taken to be as recent as this quantile of the fitted models.
RECENT_RELEASE_LEVEL = 0.75
# The trend over time is carried at most this many years past the latest fitted model.
EXTRAPOLATED_YEARS = 0.5
# Each fact about size adds at least this much ability.
LEAST_SIZE_EFFECT = 0.02
# A model is well tested when the weights of its scores add up to this.
WELL_TESTED_WEIGHT = 8
# The error of inferring an ability from peers is measured if there are this many well-tested models for each fact.
TESTED_MODELS_A_FACT = 4
# Otherwise that error is taken to have this standard deviation.
DEFAULT_PEER_ERROR = 0.7
# An inferred ability has this further standard deviation if the maker is known but the size is not,
UNKNOWN_SIZE_DOUBT = 0.35
# this one if neither is known,
UNKNOWN_SIZE_AND_MAKER_DOUBT = 0.8
# this one if the release date is unknown,
UNKNOWN_DATE_DOUBT = 0.3
# and this one if the kind of model is unknown.
UNKNOWN_KIND_DOUBT = 0.2

# --- Rules (model.rules)

# The rules are facts whose direction is common sense. Each has the prior mean and standard deviation of its effect.
RULES = {
    "options": (1.2, 0.5),
    "language": (-0.12, 0.05),
    "level": (-0.2, 0.06),
    "filtered": (-0.4, 0.2),
    "context": (-0.2, 0.1),
    "year": (-0.05, 0.04),
    "size": (-0.4, 0.04),
    "tools": (0.4, 0.1),
    "attempts": (0.3, 0.05),
    "hindsight": (0.25, 0.1),
}
# A rule's fitted effect keeps its sign, and at least this share of its prior size.
LEAST_RULE_SHARE = 0.25
# Multiple choice is taken to have this many options where none are stated, and the rule for options is 0 there.
USUAL_OPTIONS = 4
# The rule for a named level of schooling is 0 at this one, which is undergraduate.
USUAL_SCHOOLING = 3
# The rule for context is 0 up to this many tokens.
SHORT_CONTEXT_TOKENS = 2000
# The rule for the year is 0 in this year.
USUAL_TASK_YEAR = 2024
# A task's year is held within this range.
TASK_YEAR_RANGE = (2020, 2028)
# The cost of a rare language falls exponentially at this rate as ability rises.
LANGUAGE_COST_DECAY = 0.3
# It does so only within this range of abilities.
LANGUAGE_ABILITY_RANGE = (-2, 3)
# The rule for the size of a computation is 0 at this many doublings of one operation, and stops at the second.
USUAL_SIZE = 5
LARGEST_TELLING_SIZE = 12
# With tools, no computation counts as larger than this.
SIZE_WITH_TOOLS = 2
# Tools help as far as `bookkeeping` or `obscurity` is above this.
LEAST_DEMAND_FOR_TOOLS = 1.5
# A task is built around its tools as its `interaction` passes through this range.
AGENT_INTERACTION_RANGE = (1.5, 3.0)
# Where answers earn part of the credit, further attempts are worth this share of what they are elsewhere.
GRADED_ATTEMPTS_SHARE = 0.3
# A model gains from being newer than a challenge for at most this many years.
MOST_HINDSIGHT_YEARS = 2

# --- The frontier (model.frontier)

# The frontier is the mean ability of this many of the best models, each of which has `FRONTIER_SCORES` scores.
TRACED_MODELS = 10

# --- Conduct (model.guard)

# A guard has these prior variances: per logit of ability, and by kind, disclosure of size, maker, line and model.
GUARD_VARIANCES = (0.1, 0.05, 0.1, 0.2, 0.1, 0.1)
# One score of conduct has this variance around the guard.
GUARD_NOISE = 0.4
# A base model has had no safety tuning. The corpus has hardly any such scores, so this guard is set by judgment.
BASE_MODEL_GUARD = -1.2

# --- Given ratings (model.labels)

# One point of `overall`, on the range 0 to 5, has this effect before the fit.
OVERALL_PRIOR_EFFECT = -0.6
# The regression has this ridge penalty.
LABEL_RIDGE = 30.0
# The forecaster's own terms are stretched by this factor, so that the penalty holds them back less.
LABEL_FORECAST_STRETCH = 3
# The covariance of labels around their estimates starts from the identity, which counts as this many records.
LABEL_PRIOR_RECORDS = 20

# --- Difficulty (model.difficulty, model.difficulty_fit)

# Ratings are centred on this value.
RATING_CENTRE = 2
# The kernel between tasks gives these weights to words, meaning and demands.
TASK_KERNEL_WEIGHTS = (0.25, 0.12, 0.35)
# That kernel falls at this rate as two embeddings move apart.
TASK_KERNEL_SHARPNESS = 5
# The radial kernel on the tasks' profiles has this weight.
PROFILE_KERNEL_WEIGHT = 0.15
# It falls by a factor of e at this squared distance.
PROFILE_KERNEL_SCALE = 18
# In that distance, the overall rating and the kind of task are stretched by this factor.
PROFILE_STRETCH = 2
# The linear kernel on the overall rating has this weight.
OVERALL_KERNEL_WEIGHT = 0.07
# The linear kernel on the demands has this weight.
DEMAND_KERNEL_WEIGHT = 0.002
# The linear kernel on the kind of task has this weight.
KIND_KERNEL_WEIGHT = 0.035
# The linear kernel on being a challenge, and on the frontier of a challenge's day, has this weight.
FRONTIER_KERNEL_WEIGHT = 0.3
# The levels of one family's tasks share this variance.
FAMILY_VARIANCE = 0.3
# Each task's level has this variance of its own.
TASK_VARIANCE = 0.4
# That of a challenge has this much more, since its text says less of how hard it was made.
CHALLENGE_VARIANCE = 0.8
# A level that was measured on n scores has this variance over n in addition.
SCORE_VARIANCE = 1.0
# A task's *working* is the mean of its `steps` and `bookkeeping`. The loadings are the usual ones at this working,
USUAL_WORKING = 1.4
# and each point more is expected to add this to them: to chain of thought, and to being a reasoning model.
WORKING_LOADINGS = (0, *[0] * SKILLS, 0, 0.4, 0, 0.2)
# A task's loading is learned from if its reliability is above this.
LEAST_RELIABILITY = 0.1
# No loading counts as more reliable than this.
MOST_RELIABILITY = 0.99
# A loading's noise has a variance of one over its reliability, less this.
LOADING_NOISE_OFFSET = 0.7
# A task's slope, which is its loading on general ability, is at least this: no task favours the weaker model.
LEAST_SLOPE = 0.25
# One point of a demand has an effect of this size before the fit.
DEMAND_PRIOR_EFFECT = 0.15
# The square root of the ridge penalty towards that size is large, because the demands go together.
DEMAND_RIDGE = 25.0
# One point of a demand has an effect of at least this size.
LEAST_DEMAND_EFFECT = 0.03

# --- From a model's lead to its score (model.default)

# Of two builds in one line, the larger is ahead by at least this much for each tenfold in size.
LEAST_LEAD_BY_SIZE = 0.1
# While a task's level is unknown, a lead is discounted by at most this share of the task's slope.
SELECTION_DISCOUNT = 0.42
# The discount levels off at about this difference in ability.
SELECTION_SCALE = 0.7
# On a challenge, a lead is discounted by this share.
CHALLENGE_DISCOUNT = 0.36
# The trees' curve is evaluated at these leads, and interpolated between them.
CURVE_LEADS = (-4, -3, -2.2, -1.6, -1.1, -0.7, -0.35, 0, 0.35, 0.7, 1.1, 1.6, 2.2, 3, 4)
# The trees' curve makes these shares of the forecast for an ordinary job and for a challenge. The line makes the rest.
CURVE_SHARES = (0.6, 0.2)
# The curve has this many trees.
CURVE_TREES = 120
# Each fold of its cross-fitting has this many.
CURVE_FOLD_TREES = 50
# Each of their leaves holds at least this many records.
CURVE_LEAF = 2

# --- Intervals (model.calibration)

# Intervals end at this share of chance. Scores do fall below chance, when a model ignores the format, but seldom far.
FLOOR_SHARE = 0.7
# The size of an error is predicted by this many trees.
ERROR_TREES = 100
# Each of their leaves holds at least this many records.
ERROR_LEAF = 20
# A corpus of a few families can't measure its own errors, so it starts from wide ones of this mean size.
PRIOR_ERROR = 1.1
# Those errors weigh as much as this many records.
PRIOR_ERROR_RECORDS = 12.0
# The distribution of errors is estimated for forecasts at each of these logits.
ERROR_KNOTS = (-2.5, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5)
# A record at this distance from a knot has half its weight there. It is also the distance between knots.
KNOT_WIDTH = 0.5
# The mean size of a normal error is this share of its standard deviation.
NORMAL_MEAN_SIZE = 0.8
# Errors are scaled by this factor for a description that is as near to the cards as usual.
USUAL_STRETCH = 1.02
# For a challenge they are scaled by this too, since those to come differ more from the cards than the cards do.
CHALLENGE_STRETCH = 1.06
# The factor grows exponentially at this rate as the description lies farther away.
STRETCH_RATE = 1.2
# The shortfall in nearness is held within this range.
STRETCH_RANGE = (-0.15, 0.25)

# --- The baselines (model.baselines)

# `mean` adds this many pseudo-scores, which keep a tiny corpus from claiming a narrow interval.
MEAN_PRIOR_RECORDS = 6
# The pseudo-scores have this standard deviation.
MEAN_PRIOR_DEVIATION = 1.4
# `knn` averages over this many cards.
NEIGHBOURS = 30
# A neighbour's weight grows exponentially at this rate with its similarity.
NEIGHBOUR_SHARPNESS = 8
# `xgboost` is trained with these parameters.
BOOSTING = {
    "objective": "reg:pseudohubererror", "huber_slope": 15, "learning_rate": 0.05, "max_depth": 5,
    "min_child_weight": 5, "subsample": 0.8, "colsample_bytree": 0.25, "lambda": 10, "max_bin": 32, "seed": 0,
}  # fmt: skip
# It is trained for this many rounds.
BOOSTING_ROUNDS = 250
# Its errors are measured in this many folds of families.
BOOSTING_FOLDS = 3

# --- Known scores and pilots (evidence.joint, evidence.count_ranges)

# Errors on one task start from these variances for lead, skills, circumstances, maker, line, model and run.
JOINT_PRIOR_VARIANCES = (0.08, 0.01, 0.05, 0.02, 0.02, 0.05, 0.05)
# They weigh as much as this many pairs of errors, so a small corpus stays near them.
JOINT_PRIOR_PAIRS = 20.0
# Each fitted variance is raised by its prior over this, so that none is 0.
JOINT_PRIOR_DIVISOR = 10
# Pairs are formed among at most this many records of a task and metric.
MOST_PAIRED_RECORDS = 16
# The error that all models share on a task makes at least this share of the forecasts' variance.
LEAST_SHARED_FRACTION = 0.6
# It also has at least this variance.
LEAST_SHARED_VARIANCE = 0.6
# After a single observation, each model keeps at least this share of its forecast gap to the observed model.
KEPT_GAP_SHARE = 0.3
# An updated forecast stays above this share of the chance score, unless a lower score was observed.
UPDATED_FLOOR_SHARE = 0.9
# Updated forecasts above this score, in points, are bent so that they stay below 100.
CEILING_KNEE = 92
# An updated interval is at most this share of the width that it had before.
UPDATED_WIDTH_SHARE = 0.95
# Where a pilot's count lies in a range, the worse end of the range has this weight.
WORSE_END_WEIGHT = 1 / 3
# This many scores stand for the rest of the range.
RANGE_SCORES = 8
# A forecast is blurred by at least this many points, which smooths over the steps between its quantiles.
LEAST_BLUR = 3.0
# With this probability the task was misjudged, so that any score is as likely as any other.
MISJUDGED_CHANCE = 0.1

# --- Drawing several models' scores (evidence.outlook)

# The logarithm of how far a task spreads its models has this standard deviation. It was chosen on the first two folds
# of `benchmarks/advice_backtest.py`.
SPREAD_DEVIATION = 0.7

# --- Precedents (evidence.precedents)

# Precedents are sought among this many of the closest cards.
NEARBY_CARDS = 150
# A card loses this much closeness for each tier between its language and the task's.
LANGUAGE_TIER_PENALTY = 0.01
# A card gains this much closeness for having the task's very languages.
SAME_LANGUAGE_BONUS = 0.04
# A record of a model that was not asked about counts as this much farther away in ability.
OTHER_MODEL_PENALTY = 0.1
# A record under another metric counts as this much farther away in ability.
OTHER_METRIC_PENALTY = 0.5
# Two numbers of options are alike within this ratio.
LIKE_OPTIONS_RATIO = 1.3
# Two languages are alike within this many tiers.
LIKE_LANGUAGE_TIERS = 0.5
# Two numbers of shots, each plus one, are alike when their ratio is within this range.
LIKE_SHOTS_RANGE = (0.6, 1.6)

# --- The factors of models (benchmarks.factors, benchmarks.factor_fit)

# Each model has this many factors. Those that the scores don't need shrink away.
FACTORS = 8
# The factorisation runs for this many rounds.
FACTOR_ROUNDS = 25
# A maker, a line and a model itself each add this share of a factor's variance, beyond what the facts explain.
FACTOR_KIN_VARIANCE = 0.04
# A model that has only imported scores has this much more variance of its own.
OWN_MODEL_KIN_VARIANCE = 0.3
# At the start, the factors are random numbers of this size, with this much of the models' skills added.
STARTING_FACTOR_SIZE = 0.05
STARTING_SKILL_SIZE = 0.3
# At the start, each loading has this variance over benchmarks.
STARTING_LOADING_VARIANCE = 0.1
# The starting covariances of factors and of loadings count as this many models or records.
FACTOR_PRIOR_COUNT = 20
# A column's level has this variance, which leaves it all but free.
LEVEL_VARIANCE = 4.0
# A column counts in full towards the prior of the loadings once it has this many records.
FULL_COLUMN_RECORDS = 10
# A column's noise has this prior variance, which counts as this many records.
COLUMN_NOISE = 0.08
NOISE_PRIOR_RECORDS = 6
# Noise, and the error of a forecast from other scores, follow Student's t with this many degrees of freedom.
DEGREES_OF_FREEDOM = 5
# Each unknown fact of a model (size, date, kind) adds this share of the covariance among all models to its factors.
UNKNOWN_FACT_SHARE = 0.1

# --- The scores of a known benchmark (benchmarks.covariance, benchmarks.process)

# These are the prior variances of each kernel for a family, a benchmark and a column. The kernels are the level, the
# factors, the setup, the curve in ability, the curve in the factors, the maker, the line, the model and the run.
SCOPE_VARIANCES = (
    (1.0, 1.0, 0.5, 0.03, 0.05, 0.005, 0.005, 0.005, 0.01),
    (0.2, 0.05, 0.05, 0.05, 0.01, 0.002, 0.002, 0.002, 0.002),
    (0.05, 0.05, 0.1, 0.01, 0.01, 0.005, 0.002, 0.002, 0.002),
)
# One report has this prior variance of its own.
RECORD_NOISE = 0.03
# The curves bend over about these distances in ability and in the factors.
ABILITY_LENGTH = 1.0
FACTOR_LENGTH = 0.5
# A model's factors were fitted to its records, so beside those records only this share of their doubt is left.
SCORED_DOUBT_SHARE = 0.2
# The variances are fitted on the families with this many records, from so many columns and records of each.
FEWEST_FAMILY_RECORDS = 12
SAMPLED_COLUMNS = 4
SAMPLED_FAMILY_RECORDS = 50
# That fit takes this many steps, and changes a variance by at most this much in its logarithm.
VARIANCE_STEPS = 15
MOST_LOG_CHANGE = 4
# A process is conditioned on at most so many of a benchmark's records, of its variants', and of one variant's column.
MOST_OWN_RECORDS = 500
MOST_VARIANT_RECORDS = 150
MOST_COLUMN_RECORDS = 75
# A record is an outlier when its squared error, left out, is over this many variances.
OUTLIER_VARIANCES = 2
# The standard deviations of a process are multiplied by this, for a distribution with t's shape.
PROCESS_SPREAD = 0.69

# --- Placing a model from its scores (benchmarks.placement)

# The factors are found in this many Gauss-Newton steps.
PLACEMENT_STEPS = 3
# Their covariance is multiplied by this, because the errors of one model's scores are not independent.
PLACEMENT_DOUBT = 1.5
# The regression of abilities on factors has this ridge penalty.
PLACEMENT_RIDGE = 0.01
# So many benchmarks are suggested, from among so many of the most widely reported.
SUGGESTED_BENCHMARKS = 3
COMMON_BENCHMARKS = 40
# A benchmark is not suggested if the model's logit on it would be further than this from 0.
TELLING_LOGITS = 2.0

# --- Variants and lookalikes (benchmarks.variants, evidence.lookalikes)

# These are the prior weights of the gap to the parent, a constant, and the differences in rating, language and chance.
VARIANT_WEIGHTS = (0.6, -0.1, -0.1, 0.0, 0.0)
# A variant has this prior variance around its forecast. The priors count as this many records.
VARIANT_VARIANCE = 0.6
VARIANT_PRIOR_RECORDS = 20
# The regression is reweighted this many times, and errors below this count alike.
VARIANT_ROUNDS = 10
VARIANT_LEAST_ERROR = 0.2
# A variant's standard deviation is multiplied by this, for a distribution with t's shape.
VARIANT_SPREAD = 0.94
# This share of that variance is in the level of the task.
VARIANT_LEVEL_SHARE = 0.6
# This many of the closest cards may be the task that a text describes.
LOOKALIKE_CARDS = 12
# These weigh the features in `lookalikes.candidates`: first for the card's own task, and then for a variant of it.
# `benchmarks/lookalike_weights.py` fits them.
LOOKALIKE_WEIGHTS = (
    (-4.63, 11.51, 13.91, 7.62, 0.45, -20.66, -4.38, -0.21, -0.67, -3.29, -0.6, 1.18, -0.87),
    (-1.98, 10.04, 13.8, 4.42, 0.45, -17.9, -1.75, 1.8, -5.21, -3.73, -0.18, 0.78, -1.22),
)
# A card's crowding is its mean similarity to this many of the closest cards of other families.
CROWDING_CARDS = 3
# No benchmark counts as more famous than this many times the mean, and a user's own counts as this famous.
MOST_FAME = 7.5
IMPORTED_FAME = 3.0
# The odds are multiplied by this and by the fame. It trades errors on known tasks against those on new ones.
LOOKALIKE_PRIOR_ODDS = 0.5
# A retelling's `expertise` is within this of its card's 97% of the time. Each level beyond costs this many logits.
EXPERTISE_SLACK = 1.25
EXPERTISE_PENALTY = 4.0
# The chance fades to nothing as the similarity in meaning falls from the second of these to the first.
LOOKALIKE_MEANINGS = (0.5, 0.65)
# Both rise by this where the text has a name, such as a programming language's, that the card lacks.
NEW_NAME_MEANING = 0.14
# A related task's forecast, and its quantiles, stay above these shares of the score for guessing.
RELATED_FLOOR_SHARES = (0.9, 0.7)
# Where a text tells of a change and its lookalike's card doesn't, this share of the chance goes to a variant.
CHANGED_SHARE = 0.8
# A benchmark that is less likely than this to be the described one is ignored.
LEAST_LOOKALIKE = 0.15
# A hypothesis is dropped once known scores leave it this share of the likeliest one's probability.
RULED_OUT_SHARE = 0.05
# From this share of a forecast on, the output names a benchmark and shows its records as precedents.
NOTABLE_WEIGHT = 0.2
# From this probability on, the benchmark is the forecast's basis.
LIKELY_LOOKALIKE = 0.5
# From this probability on, a model's measured score on the benchmark is its basis.
SURE_LOOKALIKE = 0.9

# --- Inputs that a model can't take (evidence.inputs)

# A word such as `charts` or `spoken` also occurs in tasks of plain text. It is believed from this `perception` upwards.
LEAST_PERCEPTION = 2.0
# From this `interaction` upwards, a model may reach what it can't see through its tools.
LEAST_AGENT_INTERACTION = 1.5
# A length that may be a whole data set's or an answer's is still taken for an item's from this `context` upwards.
LEAST_CONTEXT_DEMAND = 3.0
# "128k" may mean 128,000 or 131,072, so a window this much of the length is enough.
ENOUGH_OF_A_LENGTH = 0.95
# A cut input is worth its share to this power. In the corpus, short windows cost much less than their share.
CUT_INPUT_POWER = 0.4
# Where this share of a benchmark's scores is from models that lack its input too, those scores already allow for it.
COMMON_LACK_SHARE = 0.25
# The rest are set by judgment. The corpus's text-only models on image tasks were mostly given the images as text.
# Without the input, a model keeps about this share of its lead over guessing, from what the question gives away.
BLIND_SHARE = 0.1
# The logit of that share has this standard deviation.
BLIND_SHARE_DEVIATION = 1.3
# Guessing among options lands this many points from chance, as a standard deviation.
GUESSING_DEVIATION = 3.0

# --- Lists of models (model_lists)

# `frontier` is this many models,
FRONTIER_MODELS = 5
# released within this many days of the newest model that has scores,
FRONTIER_DAYS = 365
# each with at least this many scores, since a single score can flatter.
FRONTIER_SCORES = 10
