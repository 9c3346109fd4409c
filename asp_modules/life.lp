% The dead do not act.
%
% Reads    dies(T), acts(T)               the subject is a character
% Derives  conflict(acts_after_death, Death, Act)

initiates(life, dead, T) :- dies(T).

conflict(acts_after_death, C, T) :- holds(life, dead, C, T), acts(T).

#show conflict/3.
