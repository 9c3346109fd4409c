% People act on their needs.
%
% Only for ask_why ask_next
% Reads    feels(Who, Feeling, T), go(Who, Place, T), take(Who, Thing, T), ask_why(Who, Goal), ask_next(Who)
% Derives  answer, because, rule

asked_of(Who)    :- ask_why(Who, _).
asked_of(Who)    :- ask_next(Who).
need(Feeling, T) :- asked_of(Who), (T, Feeling) = #max { (S, F) : feels(Who, F, S) }.

% Only a need that was felt before the deed explains it.
deed(T)            :- ask_why(Who, Goal), go(Who, Goal, T).
deed(T)            :- ask_why(Who, Goal), take(Who, Goal, T).
answer(0, Feeling) :- need(Feeling, Felt), deed(T), Felt < T.

% Where the story has shown someone with that need go first; or else where people commonly go.
shown(T, Place) :- ask_next(_), need(Feeling, _), feels(Other, Feeling, Felt),
                   (T, Place) = #min { (S, P) : go(Other, P, S), S > Felt }.
commonly(("hungry"; "thirsty"), "kitchen"; ("tired"; "sleepy"; "ill"), "bedroom"; "dirty", "bathroom";
         ("bored"; "restless"), "garden").

answer(0, Place) :- shown(T, Place), T <= Other : shown(Other, _).
answer(0, Place) :- ask_next(_), need(Feeling, _), commonly(Feeling, Place), not shown(_, _).

because(T) :- need(_, T).
because(T) :- shown(T, _), T <= Other : shown(Other, _).
rule("this is a guess: people act on the need that they last felt") :- need(_, _).
