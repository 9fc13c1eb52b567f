-- The rows of one table of a recursion's state, selected by $tag.
SELECT $columns FROM state WHERE state.tag = $tag
