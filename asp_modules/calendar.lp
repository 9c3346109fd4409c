% Weekdays and dates follow from the days that the story says have passed.
%
% Reads    week(Days), year(Days)         their lengths in the story's calendar
%          weekday(D, T)                  from 0
%          date(First, Last, T)           the days of the year that a month or a date may mean
%          elapsed(Days, Slack, T)        running totals
%          era(N, T)                      N is the same while no uncounted time passes
% Derives  conflict(Rule, Earlier, Later)

% Each mention is held against the one before, so that one slip is one conflict.
passed(E2 - E1, S2 - S1, C, T) :- next(_, C, T), era(N, C), era(N, T), elapsed(E1, S1, C), elapsed(E2, S2, T).

conflict(wrong_weekday, C, T) :- passed(Days, 0, C, T), Days > 0, weekday(A, C), weekday(B, T),
                                 week(W), (A + Days) \ W != B.

% The days that are possible run from A + Days - Slack for B - A + 2 Slack more. A story seldom
% mentions every night, so a few more are allowed.
conflict(wrong_date, C, T) :- passed(Days, Slack, C, T), date(A, B, C), date(X, Y, T), year(L),
                              (Y - A - Days + Slack + 1 + L * (Days / L + 2)) \ L > B - A + Y - X + 2 * Slack + 4.

#show conflict/3.
