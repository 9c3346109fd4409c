% What is bigger than what. Needs `orders`.
%
% Reads    bigger(A, B, T), smaller(A, B, T), ask_bigger(A, B), ask_smaller(A, B)

exceeds(size, A, B, T) :- bigger(A, B, T).
exceeds(size, B, A, T) :- smaller(A, B, T).

compares(size, A, B) :- ask_bigger(A, B).
compares(size, B, A) :- ask_smaller(A, B).
