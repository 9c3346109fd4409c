% What holds when, and because of which event. An event is known by its time T, its place in the text.
%
% Reads    happens(Subject, Weight, T)    weight: confidence, in tenths
%          next(Subject, T1, T2)          the subject's consecutive events
%          initiates(Fluent, T), terminates(Fluent, T)
% Derives  holds(Fluent, Cause, T)        just before T, of T's subject, since the event Cause

% Effects
holds(F, T1, T2) :- initiates(F, T1), next(_, T1, T2).

% A fluent stated again as surely needs only its later cause, which keeps the causes few.
restated(F, 0..W, T) :- initiates(F, T), happens(_, W, T).

% Inertia
holds(F, C, T2) :- holds(F, C, T1), next(_, T1, T2), happens(_, W, C),
                   not terminates(F, T1), not restated(F, W, T1).

#show.
