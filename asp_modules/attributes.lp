% An attribute keeps its value: for ever, or until a change with a cause.
% Whether two values really exclude each other is for the entailment model to say.
%
% Reads    states(Value, T), changes(T)   the subject is one attribute of one character or thing
% Derives  conflict(value_differs, Earlier, Later)

initiates(has, V, T) :- states(V, T).
ends(has, T)         :- changes(T).

conflict(value_differs, C, T) :- holds(has, V, C, T), states(W, T), V != W.

#show conflict/3.
