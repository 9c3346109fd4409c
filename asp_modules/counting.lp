% How many things someone carries, and which. Needs `actions`.
%
% Only for ask_count ask_carried
% Reads    has(Who, Thing, Since), ask_count(Who), ask_carried(Who)
% Derives  answer, because, rule

% Of someone who never touched a thing, the story does not say.
carrier(Who) :- ask_count(Who), handles(Who, _, _).
carrier(Who) :- ask_carried(Who), handles(Who, _, _).

answer(0, N)         :- ask_count(Who), carrier(Who), N = #count { Thing : has(Who, Thing, _) }.
answer(Since, Thing) :- ask_carried(Who), has(Who, Thing, Since).
answer(0, "nothing") :- ask_carried(Who), carrier(Who), not has(Who, _, _).

% The last that was told of each thing that they have had.
because(T) :- carrier(Who), handles(Who, Thing, _), M = #max { N : event(Thing, N) }, moment(M, T).
rule("a thing is carried until it is left or handed on") :- carrier(_).
