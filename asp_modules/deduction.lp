% What is true of all of a kind is true of each.
%
% Only for ask_trait
% Reads    kind(Who, Kind, T), trait(Who, Topic, Value, T), every(Kind, Topic, Value, T), ask_trait(Who, Topic)
% Derives  is_known, answer, because, rule

told(T, Value)          :- ask_trait(Who, Topic), trait(Who, Topic, Value, T).
told(T, Value)          :- ask_trait(Who, Topic), every(Who, Topic, Value, T).
deduced(T, Is, Value)   :- ask_trait(Who, Topic), kind(Who, Kind, Is), every(Kind, Topic, Value, T), not told(_, _).

is_known :- told(_, _).
is_known :- deduced(_, _, _).

answer(0, Value) :- told(T, Value), T >= Other : told(Other, _).
answer(0, Value) :- deduced(_, _, Value).
because(T)       :- told(T, _), T >= Other : told(Other, _).
because((T; Is)) :- deduced(T, Is, _).
rule("what is true of all of a kind is true of each") :- deduced(_, _, _).
