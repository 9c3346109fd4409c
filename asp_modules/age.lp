% Age goes forwards, at the pace of the calendar.
%
% Reads    aged(Years, T), born(Year, T)  the subject is a character
%          year(Year, Source, T)          the year at T, as the event Source gives it
%          elapsed(Years, T)              years that the story says have passed
%          era(N, T)                      N is the same while no uncounted years pass
% Derives  conflict(Rule, Earlier, Later), conflict(wrong_age_for_birth, Birth, Age, Source)

initiates(aged, A, T) :- aged(A, T).
initiates(born, Y, T) :- born(Y, T).

% Birthdays and round numbers leave a year or two of doubt.
conflict(grows_younger, C, T) :- holds(aged, A, C, T), aged(B, T), elapsed(E, C), elapsed(F, T), B < A + F - E - 1.
conflict(ages_too_fast, C, T) :- holds(aged, A, C, T), aged(B, T), elapsed(E, C), elapsed(F, T), B > A + F - E + 2,
                                 era(N, C), era(N, T).
conflict(born_twice, C, T)    :- holds(born, Y, C, T), born(Z, T), Y != Z.

conflict(wrong_age_for_birth, C, T, Source) :- born(Y, C), happens(S, _, C), happens(S, _, T), aged(A, T),
                                               year(Now, Source, T), |Now - Y - A| > 1.

#show conflict/3.
#show conflict/4.
