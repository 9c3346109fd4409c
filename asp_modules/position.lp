% Where things lie from one another, on a map or in a picture. Each statement is one step. Needs `chains` and `orders`.
%
% Reads    lies(A, Direction, B, T), ask_position(A, B), ask_lies(A, Direction, B)
% Derives  towards(From, Direction, To, T), answer, because, rule

direction(picture, "left", -1, 0;  picture, "upper left", -1, 1;  picture, "above", 0, 1;   picture, "upper right", 1, 1;
          picture, "right", 1, 0;  picture, "lower right", 1, -1; picture, "below", 0, -1;  picture, "lower left", -1, -1;
          map, "west", -1, 0;      map, "northwest", -1, 1;       map, "north", 0, 1;       map, "northeast", 1, 1;
          map, "east", 1, 0;       map, "southeast", 1, -1;       map, "south", 0, -1;      map, "southwest", -1, -1;
          stack, "on", 0, 1;       stack, "under", 0, -1).

towards(B, D, A, T)    :- lies(A, D, B, T), A != B.
towards(A, Back, B, T) :- lies(A, D, B, T), A != B, direction(Kind, D, X, Y), direction(Kind, Back, -X, -Y).

% What lies next to something
neighbour(T, A) :- ask_lies("what", D, B), towards(B, D, A, T).
neighbour(T, B) :- ask_lies(A, D, "what"), towards(B, D, A, T).
answer(First, X) :- neighbour(_, X), First = #min { T : neighbour(T, X) }.
because(T)       :- neighbour(T, _).

% Where one lies from another
relates(A, B) :- ask_position(A, B).
relates(A, B) :- ask_lies(A, _, B), A != "what", B != "what".
seeks(B, A)          :- relates(A, B).
link(From, To, D, T) :- relates(_, _), towards(From, D, To, T).

sign(N, N / |N|) :- sum(N, _), N != 0.
sign(N, N / |N|) :- sum(_, N), N != 0.
sign(0, 0).
sum(X, Y)        :- relates(_, _), joined, X = #sum { DX, N : step(N, D), direction(_, D, DX, _) },
                                           Y = #sum { DY, N : step(N, D), direction(_, D, _, DY) }.
offset(SX, SY)   :- sum(X, Y), sign(X, SX), sign(Y, SY).

words(picture) :- step(_, D), direction((picture; stack), D, _, _).
words(map)     :- not words(picture).
answer(0, D)                :- ask_position(_, _), offset(X, Y), words(Kind), direction(Kind, D, X, Y).
answer(0, "the same place") :- ask_position(_, _), offset(0, 0).

% "Left" is true of the upper left too.
lies_so :- ask_lies(_, D, _), direction(_, D, X, Y), offset(OX, OY), X = (0; OX), Y = (0; OY).
answer(0, "yes") :- lies_so.
answer(0, "no")  :- ask_lies(_, _, _), offset(_, _), not lies_so.
rule("each statement counts as one step, and the steps add up") :- relates(_, _), step(2, _).

% Places do not move, so their bearings can conflict.
exceeds(east_and_west, A, B, T)   :- towards(B, D, A, T), direction(map, D, 1, _).
exceeds(north_and_south, A, B, T) :- towards(B, D, A, T), direction(map, D, _, 1).
