% No one is in two places at once, and a thing stays where it was put.
%
% Reads    at(Place, T)                   the subject is a character or a thing
%          leaves(Place, T), returns(T)   sets off for a place out of the scene; comes back
%          present(T)                     acts in the scene, wherever that is
%          stays(T)                       the stay or absence is said to last: "all night"
%          simultaneous(T)                said to be at the same time as what came before
%          day(N, T), hour(N, T)          N is the same while no day, or no hour, is said to pass
%          far(Place)                     a town or country, not a room
%          put(T), taken(T)               a thing is left somewhere; is fetched from there
% Derives  conflict(Rule, Earlier, Later)

% Effects
initiates(in, P, T)      :- at(P, T), not taken(T).
initiates(staying, P, T) :- at(P, T), stays(T).
initiates(away, P, T)    :- leaves(P, T).

new_day(T) :- next(_, Before, T), day(D, Before), not day(D, T).

% A stay that is said to last outlives a mention of somewhere else: that is the slip.
ends(in, T)                  :- at(_, T).
ends((in; staying; away), T) :- leaves(_, T).
ends((in; staying; away), T) :- returns(T).
ends((staying; away), T)     :- new_day(T).
ends(staying, T)             :- at(_, T), stays(T).
terminates(away, P, T)       :- at(P, T).

same_day(C, T)  :- holds(_, _, C, T), day(D, C), day(D, T).
same_hour(C, T) :- holds(_, _, C, T), hour(H, C), hour(H, T).

% Conflicts
conflict(at_the_same_time, C, T)  :- holds(in, P, C, T), at(Q, T), P != Q, simultaneous(T), same_day(C, T).
conflict(said_to_stay, C, T)      :- holds(staying, P, C, T), at(Q, T), P != Q, same_day(C, T).
conflict(no_time_to_travel, C, T) :- holds(in, P, C, T), at(Q, T), P != Q, same_hour(C, T), far(P), far(Q).
conflict(arrives_too_soon, C, T)  :- holds(away, P, C, T), at(P, T), same_hour(C, T), far(P).
conflict(still_away, C, T)        :- holds(away, P, C, T), present(T), not at(P, T), not returns(T), same_day(C, T).
conflict(not_where_left, C, T)    :- holds(in, P, C, T), put(C), at(Q, T), P != Q, taken(T).

#show conflict/3.
