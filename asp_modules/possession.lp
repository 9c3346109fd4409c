% What is gone cannot be used until it comes back.
%
% Reads    loses(P, T), gives(P, T), gets(P, T), uses(P, T), destroyed(T), recovered(T)
%          the subject is a kind of thing, and P a character
% Derives  conflict(uses_what_is_gone, Parting, Use)

% Effects
initiates(gone, P, T)      :- loses(P, T).
initiates(gone, P, T)      :- gives(P, T).
initiates(ruined, all, T)  :- destroyed(T).

terminates(gone, P, T) :- gets(P, T).
ends(ruined, T)        :- gets(_, T).
ends((gone; ruined), T) :- recovered(T).

% Conflicts
conflict(uses_what_is_gone, C, T) :- holds(gone, P, C, T), uses(P, T).
conflict(uses_what_is_gone, C, T) :- holds(gone, P, C, T), loses(P, C), gives(P, T).
conflict(uses_what_is_gone, C, T) :- holds(ruined, all, C, T), uses(_, T).

#show conflict/3.
