# Model ids, and US dollars for a million tokens, as of January 2027.
# `cache_write` and `cache_read` multiply the price of input that goes into the prompt cache or comes from it.
# `unlisted` is what any other model is taken to cost: on the dear side, so that a budget errs towards stopping early.

generator:
  default: gpt-image-2.6-flare
  key_variable: CRITIC_API_KEY
  unlisted: {text_in: 10, image_in: 10, out: 40}
  prices:
    gpt-image-2.6-flare: {text_in: 5, image_in: 8, out: 30}
    gpt-image-2.6-sunburst: {text_in: 5, image_in: 8, out: 30}

judge:
  default: gpt-6.1-terra
  key_variable: CRITIC_JUDGE_API_KEY
  unlisted: {text_in: 10, image_in: 10, out: 50}
  prices:
    gpt-6.1-terra: {text_in: 1, image_in: 1, out: 5, cache_write: 1.25, cache_read: 0.05}
    gpt-6-luna: {text_in: 0.1, image_in: 0.1, out: 0.5, cache_write: 1.25}  # As third parties report it.
