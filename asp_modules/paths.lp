% The shortest way from one place to another. Needs `position`.
%
% Only for ask_path
% Reads    towards(From, Direction, To, T), ask_path(From, To)
% Derives  answer                         a direction for each step

seeks(From, To)      :- ask_path(From, To).
link(From, To, D, T) :- ask_path(_, _), towards(From, D, To, T).

answer(N, D) :- ask_path(_, _), step(N, D).
rule("a way can be gone in both directions, and none is shorter") :- ask_path(_, _), joined.
