% Where nothing is known of someone, a guess from the last of their kind who was described. Needs `deduction`.
%
% Only for ask_trait
% Reads    kind(Who, Kind, T), trait(Who, Topic, Value, T), ask_trait(Who, Topic), is_known
% Derives  answer, because, rule

alike((T, Theirs, Is, Value)) :- ask_trait(Who, Topic), not is_known, kind(Who, Kind, Is), kind(Other, Kind, Theirs),
                                 trait(Other, Topic, Value, T).
guess(Case)                   :- alike(Case), Case >= Other : alike(Other).

answer(0, Value)         :- guess((_, _, _, Value)).
because((T; Theirs; Is)) :- guess((T, Theirs, Is, _)).
rule("this is a guess: two of a kind are often alike") :- guess(_).
