% Scales on which nothing comes before itself: size, time, north to south. Needs `chains`.
%
% Reads    exceeds(Scale, A, B, T)        sentence T puts A beyond B
%          compares(Scale, A, B)          the question: is A beyond B?
% Derives  answer, rule, conflict(Scale, T...)

beyond(A, B) :- compares(Scale, _, _), exceeds(Scale, A, B, _).
beyond(A, C) :- beyond(A, B), compares(Scale, _, _), exceeds(Scale, B, C, _).

link(A, B, Scale, T) :- compares(Scale, _, _), exceeds(Scale, A, B, T).
seeks(A, B)          :- compares(_, A, B), beyond(A, B).
seeks(B, A)          :- compares(_, A, B), beyond(B, A), not beyond(A, B).

answer(0, "yes") :- compares(_, A, B), beyond(A, B).
answer(0, "no")  :- compares(_, A, B), beyond(B, A), not beyond(A, B).
rule("what exceeds one thing exceeds all that it exceeds") :- compares(_, _, _), step(2, _).

% Conflicts
conflict(Scale, T1, T2)     :- exceeds(Scale, A, B, T1), exceeds(Scale, B, A, T2), A != B, T1 < T2.
conflict(Scale, T1, T2, T3) :- exceeds(Scale, A, B, T1), exceeds(Scale, B, C, T2), exceeds(Scale, C, A, T3),
                               A != B, B != C, C != A, T1 < T2, T1 < T3.
