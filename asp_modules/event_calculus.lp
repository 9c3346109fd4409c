% What holds when, and because of which event. An event is known by its time T, its place in the text.
% A fluent is a Kind and a Value.
%
% Reads    happens(Subject, Weight, T)    weight: confidence, in tenths
%          next(Subject, T1, T2)          the subject's consecutive events
%          initiates(Kind, Value, T), terminates(Kind, Value, T), ends(Kind, T)
%                                         ends: whatever the value
% Derives  holds(Kind, Value, Cause, T)   just before T, of T's subject, since the event Cause
%
% Derive no effect from holds/4: the grounder would then carry every fluent to the end of the book.

% Effects
holds(K, V, T1, T2) :- initiates(K, V, T1), next(_, T1, T2).

% A fluent stated again as surely needs only its later cause, which keeps the causes few.
restated(K, V, 0..W, T) :- initiates(K, V, T), happens(_, W, T).

% Inertia
holds(K, V, C, T2) :- holds(K, V, C, T1), next(_, T1, T2), happens(_, W, C),
                      not terminates(K, V, T1), not ends(K, T1), not restated(K, V, W, T1).

#show.
