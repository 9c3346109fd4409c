% Where someone is not, or may be. Needs `actions`.
%
% Reads    absent(Who, Place, T), either(Who, Place, Other, T), ask_at(X, Place)
% Derives  answer                         "yes", "no" or "maybe"
%          because, rule

not_in(Who, Place, M)          :- absent(Who, Place, T), moment(M, T).
maybe_in(Who, (One; Other), M) :- either(Who, One, Other, T), moment(M, T).
event(Who, M)                  :- not_in(Who, _, M).
event(Who, M)                  :- maybe_in(Who, _, M).

% Effects
initiates(out, Place, (Who, M))          :- not_in(Who, Place, M).
terminates((in; maybe), Place, (Who, M)) :- not_in(Who, Place, M).
initiates(maybe, Place, (Who, M))        :- maybe_in(Who, Place, M).
ends((in; out; maybe), (Who, M))         :- maybe_in(Who, _, M).
ends((out; maybe), (Who, M))             :- arrives(Who, _, M).

lately(Kind, Who, Place, M) :- holds(Kind, Place, (Who, M), (Who, Now)), now(Now).
% The last sighting no longer tells where they are.
outdated(Who) :- event(Who, _), not handles(_, Who, _), not lately(in, Who, _, _).

may_be(X, Place) :- last_seen(X, Place, _), not outdated(X).
may_be(X, Place) :- lately(maybe, X, Place, _).

answer(0, "yes")   :- ask_at(X, Place), may_be(X, Place), #count { P : may_be(X, P) } = 1.
answer(0, "maybe") :- ask_at(X, Place), may_be(X, Place), #count { P : may_be(X, P) } > 1.
answer(0, "no")    :- ask_at(X, Place), may_be(X, _), not may_be(X, Place).
answer(0, "no")    :- ask_at(X, Place), lately(out, X, Place, _).

cited(X, M) :- ask_at(X, _), last_seen(X, _, M), not outdated(X).
because(T)  :- ask_at(X, _), lately((out; maybe), X, _, M), moment(M, T).
rule("no one is in two places at once") :- ask_at(X, Place), may_be(X, _), not may_be(X, Place).
