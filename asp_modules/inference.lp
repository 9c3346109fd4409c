% What follows from two facts about people. Needs `family`.
%
% Reads    related(Tie, A, B, T1, T2)
%          born(A, Year, T), dated(A, Year, T)      dated: something that A did or had in that year
% Derives  follows(What, A, Value, T1, T2)          with the two events that it rests on

follows(Tie, A, B, T1, T2)          :- related(Tie, A, B, T1, T2), T1 != T2, not stated(Tie, A, B, _).
follows(aged, A, Year - Born, T1, T2) :- born(A, Born, T1), dated(A, Year, T2), Born < Year, Year < Born + 120.
follows(older, A, B, T1, T2)        :- born(A, One, T1), born(B, Other, T2), One < Other, related(_, A, B, _, _).

#show follows/5.
