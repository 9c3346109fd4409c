% The shortest chain of statements from one thing to another. It is the proof of most answers.
%
% Reads    link(From, To, Label, T)       sentence T leads from one to the other
%          seeks(From, To)                at most one
% Derives  step(N, Label)                 counted from 1
%          joined, because(T)

% Longer than any chain that a story tells.
#const longest = 40.

within(From, 0)   :- seeks(From, _).
within(To, N + 1) :- within(From, N), link(From, To, _, _), N < longest.
steps_to(X, N)    :- within(X, N), not within(X, M) : M = 0..N - 1.

% Of two ways in, the later sentence is taken.
way_in(To, (T, From, Label)) :- steps_to(To, N), steps_to(From, N - 1), link(From, To, Label, T).
taken_in(To, Way)            :- way_in(To, Way), Way >= Other : way_in(To, Other).

joined         :- seeks(_, To), steps_to(To, _).
on_chain(To)   :- seeks(_, To).
on_chain(From) :- on_chain(To), taken_in(To, (_, From, _)).
step(N, Label) :- on_chain(To), taken_in(To, (_, _, Label)), steps_to(To, N).
because(T)     :- on_chain(To), taken_in(To, (T, _, _)).
