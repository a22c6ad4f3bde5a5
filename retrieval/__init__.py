"""Find texts by their meaning, within limits on their dates and sources.

`embedders` turns texts into vectors, and `tuned_encoder` is the embedder that attends to what a task demands.
`vector_cache` keeps the vectors of cards between fits. To search the literature, start with `index.Index`: it stores
`documents`, and ranks them with `dated_vectors` under the `limits` of a search.
"""
