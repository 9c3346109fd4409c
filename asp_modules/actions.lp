% People go about, and carry things with them. Needs `event_calculus` and `time`.
%
% Reads    go(Who, Place, T), at(Who, Place, T), take(Who, Thing, T), drop(Who, Thing, T), give(Who, Thing, To, T)
%          ask_where(X), ask_formerly(X, Place), ask_holder(Thing), ask_give(Who, Thing, To)
% Derives  event(Subject, M)              the event calculus knows it as (Subject, M)
%          has(Who, Thing, Since)         at the end
%          last_seen(X, Place, M), answer, because, rule

arrives(Who, Place, M) :- go(Who, Place, T), moment(M, T).
arrives(Who, Place, M) :- at(Who, Place, T), moment(M, T).
gains(Who, Thing, M)   :- take(Who, Thing, T), moment(M, T).
gains(To, Thing, M)    :- give(_, Thing, To, T), moment(M, T).
let_go(Who, Thing, M)  :- drop(Who, Thing, T), moment(M, T).

event(Who, M)          :- arrives(Who, _, M).
event((Who; Thing), M) :- gains(Who, Thing, M).
event((Who; Thing), M) :- let_go(Who, Thing, M).
point(S, M)            :- event(S, M).
point(S, M)            :- event(S, _), now(M).
happens(S, 10, (S, M))    :- point(S, M).
next(S, (S, M1), (S, M2)) :- event(S, M1), M2 = #min { M : point(S, M), M > M1 }.

% Effects
initiates(in, Place, (Who, M))   :- arrives(Who, Place, M).
ends(in, (Who, M))               :- arrives(Who, _, M).
initiates(held, Who, (Thing, M)) :- gains(Who, Thing, M).
ends(held, (Thing, M))           :- gains(_, Thing, M).
ends(held, (Thing, M))           :- let_go(_, Thing, M).

has(Who, Thing, Since) :- holds(held, Who, (Thing, Since), (Thing, Now)), now(Now).

% X is in a place at a moment, by these two moments' sentences. A thing is wherever its holder is.
handles(Who, Thing, M) :- gains(Who, Thing, M).
handles(Who, Thing, M) :- let_go(Who, Thing, M).
seen(X, Place, M, M, M)         :- arrives(X, Place, M).
seen(Thing, Place, M, M, Came)  :- handles(Who, Thing, M), holds(in, Place, (Who, Came), (Who, M)), not arrives(Who, _, M).
seen(Thing, Place, M, Since, M) :- holds(held, Who, (Thing, Since), (Thing, Until)), arrives(Who, Place, M),
                                   Since <= M, M <= Until, not gains(_, Thing, M) : M = Until.

last_seen(X, Place, M) :- event(X, _), (M, Place) = #max { (N, P) : seen(X, P, N, _, _) }.
% `indefinite` may know that it no longer holds.
cited(X, M)            :- ask_where(X), last_seen(X, _, M), not outdated(X).
answer(0, Place)       :- ask_where(X), last_seen(X, Place, _), not outdated(X).

% The last move into the place that is asked about.
move(X, Before, From, M, To) :- ask_formerly(X, To), seen(X, To, M, _, _),
                                (Before, From) = #max { (N, P) : seen(X, P, N, _, _), N < M }, From != To.
last_move(X, Before, From, M) :- move(X, Before, From, M, _), M >= N : move(X, _, _, N, _).
cited(X, (Before; M))         :- last_move(X, Before, _, M).
answer(0, From)               :- last_move(_, _, From, _).

because(T) :- cited(X, M), seen(X, _, M, One, _), moment(One, T).
because(T) :- cited(X, M), seen(X, _, M, _, Other), moment(Other, T).
rule("a thing goes where its holder goes, and stays where it is left") :- cited(X, _), handles(_, X, _).
rule("what is somewhere stays there until it moves")                   :- cited(_, _).

answer(0, Who) :- ask_holder(Thing), has(Who, Thing, _).
because(T)     :- ask_holder(Thing), has(_, Thing, Since), moment(Since, T).

% The last handing-on that fits the question.
fits(Asked, Told) :- ask_give(A, B, C), Asked = (A; B; C), give(X, Y, Z, _), Told = (X; Y; Z), Asked = ("what"; "any"; Told).
gift(T, X, Y, Z)  :- ask_give(A, B, C), give(X, Y, Z, T), fits(A, X), fits(B, Y), fits(C, Z).
last_gift(T, X, Y, Z) :- gift(T, X, Y, Z), T >= Other : gift(Other, _, _, _).
answer(0, X) :- last_gift(_, X, _, _), ask_give("what", _, _).
answer(0, Y) :- last_gift(_, _, Y, _), ask_give(_, "what", _).
answer(0, Z) :- last_gift(_, _, _, Z), ask_give(_, _, "what").
because(T)   :- last_gift(T, _, _, _).
