% An agent on a grid walks to a thing, and may push or pull it as far as it will go. Rows run north to south.
%
% Only for ask_route
% Reads    grid(Size), agent(Row, Column, Facing), object(O, Row, Column), is(O, Word), size(O, N)
%          ask_route(Verb, Manner), target(Word)
% Derives  answer                         an action for each step
%          rule

heading("east", 0, 0, 1; "south", 1, 1, 0; "west", 2, 0, -1; "north", 3, -1, 0).

% Small and big are said among the things that fit the other words.
fitting(O) :- object(O, _, _), is(O, W) : target(W), W != "small", W != "big".
passed(O)  :- fitting(O), target("small"), size(O, N), fitting(P), size(P, M), M < N.
passed(O)  :- fitting(O), target("big"), size(O, N), fitting(P), size(P, M), M > N.
meant(O)   :- ask_route(_, _), O = #min { P : fitting(P), not passed(P) }, fitting(O).

% Along the row and then the column; or by turns while there is some of each left.
across(|C - AC|, H)  :- meant(O), object(O, _, C), agent(_, AC, _), H = #max { 0; 2 : C < AC }.
upright(|R - AR|, H) :- meant(O), object(O, R, _), agent(AR, _, _), H = #max { 1; 3 : R < AR }.
pairs(P)             :- ask_route(_, "zigzagging"), across(A, _), upright(U, _), P = #min { A; U }.
pairs(0)             :- ask_route(_, Manner), Manner != "zigzagging".

faces(0, H)         :- agent(_, _, Facing), heading(Facing, H, _, _).
stride(2 * N - 1, H) :- pairs(P), N = 1..P, across(_, H).
stride(2 * N, H)     :- pairs(P), N = 1..P, upright(_, H).
stride(P + N, H)     :- pairs(P), across(A, H), N = P + 1..A.
stride(A + N, H)     :- pairs(P), across(A, _), upright(U, H), N = P + 1..U.
faces(N, H)          :- stride(N, H).
does(N, "walk")      :- stride(N, _).

% The thing moves until a wall or another thing stops it. A heavy one takes two tries for each cell.
arrival(A + U, H) :- across(A, _), upright(U, _), faces(A + U, H).
shove(DR, DC)     :- ask_route("push", _), arrival(_, H), heading(_, H, DR, DC).
shove(-DR, -DC)   :- ask_route("pull", _), arrival(_, H), heading(_, H, DR, DC).
free(0)           :- shove(_, _).
free(N + 1)       :- free(N), shove(DR, DC), meant(O), object(O, R, C), grid(Size),
                     Row = R + (N + 1) * DR, Column = C + (N + 1) * DC, 1 <= Row, Row <= Size, 1 <= Column, Column <= Size,
                     not object(_, Row, Column).
tries(2) :- meant(O), is(O, "heavy").
tries(1) :- meant(O), not is(O, "heavy").
does(Last + K, Verb) :- ask_route(Verb, _), arrival(Last, _), tries(Tries), free(N), K = 1..N * Tries.

% Each step has twenty places for its actions: a spin, a turn, a look to both sides, the step, a pause.
turn(N, (H - Before + 4) \ 4) :- stride(N, H), faces(N - 1, Before).
answer(20 * N + (0..3), "turn left")  :- does(N, _), ask_route(_, "spinning").
answer(20 * N + 4, "turn right")      :- turn(N, 1).
answer(20 * N + (4; 5), "turn left")  :- turn(N, 2).
answer(20 * N + 4, "turn left")       :- turn(N, 3).
answer(20 * N + (6; 9), "turn left")  :- does(N, _), ask_route(_, "cautiously").
answer(20 * N + (7; 8), "turn right") :- does(N, _), ask_route(_, "cautiously").
answer(20 * N + 10, Action)           :- does(N, Action).
answer(20 * N + 11, "stay")           :- does(N, _), ask_route(_, "hesitantly").
rule("the agent goes along its row first, and moves a thing until it is stopped") :- meant(_).
