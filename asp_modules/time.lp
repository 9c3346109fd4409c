% When each sentence happens, and the order of named events. Needs `orders`.
%
% Reads    sentence(T), when(Time, T), earlier(Event, Other, T), ask_earlier(Event, Other)
% Derives  moment(M, T)                   the sentences in story order, whatever their order on the page
%          now(M)                         after them all

% More sentences than any manuscript may have.
#const span = 10000000.

part("yesterday", 0; "morning", 1; "noon", 2; "afternoon", 3; "evening", 4; "night", 5).
now(6 * span).

% A sentence that gives no time goes on from the last that did.
timed(T, N)             :- when(_, T), N = #max { P : when(Time, T), part(Time, P) }.
moment(N * span + T, T) :- sentence(T), (_, N) = #max { (S, P) : timed(S, P), S <= T; (-1, 0) }.
rule("events are put in order by the times that are given") :- timed(T, _), because(T).

exceeds(order_of_events, Later, Event, T) :- earlier(Event, Later, T).
compares(order_of_events, Later, Event)   :- ask_earlier(Event, Later).
