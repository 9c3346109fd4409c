% The fewest moves that restack some blocks. Only the top of a stack can be moved, or be put upon. The table has
% room for all; anything else that stands on nothing is a bowl, and holds a stack of two.
%
% Only for ask_plan
% Reads    lies(A, "on", B, T), clear(A, T)     the start
%          lies(A, "on", B), ask_plan(_)        the goal
%          steps(N)                             the program tries each number in turn
% Derives  needs_steps(Most), answer(N, Block, "onto", Support), because, rule

stacked(A, B, T) :- ask_plan(_), lies(A, ("on"; "above"), B, T).
start(A, B)      :- stacked(A, B, T), T >= Other : stacked(A, _, Other).
goal(A, B)       :- ask_plan(_), lies(A, ("on"; "above"), B).

block(A)   :- start(A, _).
support(B) :- start(A, B).
support(A) :- block(A).
support(A) :- ask_plan(_), clear(A, _).
support(B) :- goal(_, B), roomy(B).
roomy("table"; "floor"; "ground").
bowl(B)    :- support(B), not block(B), not roomy(B).

needs_steps(3 * Blocks) :- goal(_, _), Blocks = #count { A : block(A) }, not steps(_).

on(A, B, 0) :- start(A, B).
1 { moves(A, N) : block(A) } 1  :- steps(Last), N = 1..Last.
1 { onto(B, N) : support(B) } 1 :- steps(Last), N = 1..Last.

% Effects and inertia
on(A, B, N) :- moves(A, N), onto(B, N).
on(A, B, N) :- on(A, B, N - 1), not moves(A, N), steps(Last), N <= Last.

% Constraints
covered(B, N) :- on(_, B, N), not roomy(B).
:- moves(A, N), covered(A, N - 1).
:- onto(B, N), covered(B, N - 1).
:- moves(A, N), onto(A, N).
:- moves(A, N), moves(A, N - 1).
in_bowl(A, N) :- on(A, B, N), bowl(B).
is_full(A, N) :- on(A, B, N), in_bowl(B, N).
:- onto(B, N), is_full(B, N - 1).
:- goal(A, B), steps(Last), not on(A, B, Last).

answer(N, A, "onto", B) :- moves(A, N), onto(B, N).
answer(0, "nothing")    :- steps(0).
because(T)              :- steps(_), stacked(_, _, T).
rule("only the top of a stack moves, and no plan has fewer moves") :- steps(_).
