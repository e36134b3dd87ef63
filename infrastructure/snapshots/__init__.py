"""What is kept so that it need not be worked out again. All of it is disposable.

A cold process starts from a snapshot, in which each projection has its own parts, as MessagePack or
raw arrays. A part is used only if the projection still has the same version, and so do the
projections and libraries that it depends on. Otherwise that projection is folded again.

Reading a record's text is most of the work of a fold, so each record's analysis is stored beside
its event, and is erased and encrypted in the same way. An erasure drops the snapshot but keeps the
other records' analyses. `verify` uses neither.
"""
