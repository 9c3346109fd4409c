% Two people are related in one way.
%
% Reads    parent(A, B, T), child(A, B, T), sibling(A, B, T), spouse(A, B, T), grandparent(A, B, T),
%          grandchild(A, B, T), uncle(A, B, T), nephew(A, B, T), cousin(A, B, T)
%                                         A is that to B; uncle and nephew are of either sex
%          no_sibling(A, T), no_child(A, T), no_spouse(A, T)
% Derives  related(Tie, A, B, T1, T2)     by the events T1 and T2, the same if it is stated outright
%          conflict(Rule, Event...)

stated(parent, A, B, T)      :- parent(A, B, T).
stated(child, A, B, T)       :- child(A, B, T).
stated(sibling, A, B, T)     :- sibling(A, B, T).
stated(spouse, A, B, T)      :- spouse(A, B, T).
stated(grandparent, A, B, T) :- grandparent(A, B, T).
stated(grandchild, A, B, T)  :- grandchild(A, B, T).
stated(uncle, A, B, T)       :- uncle(A, B, T).
stated(nephew, A, B, T)      :- nephew(A, B, T).
stated(cousin, A, B, T)      :- cousin(A, B, T).

inverse(parent, child; grandparent, grandchild; uncle, nephew; sibling, sibling; spouse, spouse; cousin, cousin).
inverse(S, R) :- inverse(R, S).
stated(S, B, A, T) :- stated(R, A, B, T), inverse(R, S).

% A is R to B, and B is S to C, so A is the third to C.
chain(parent, parent, grandparent;  child, child, grandchild;  sibling, parent, uncle;  child, sibling, nephew;
      child, parent, sibling;       sibling, sibling, sibling; parent, sibling, parent; sibling, child, child;
      spouse, parent, parent;       child, spouse, child;      child, uncle, cousin;    nephew, parent, cousin;
      spouse, uncle, uncle;         nephew, spouse, nephew).

related(R, A, B, T, T)   :- stated(R, A, B, T).
related(U, A, C, T1, T2) :- stated(R, A, B, T1), stated(S, B, C, T2), chain(R, S, U), A != C.

% Cousins may marry.
differ(R, S) :- inverse(R, _), inverse(S, _), R != S, (R, S) != (spouse, cousin), (R, S) != (cousin, spouse).

conflict(related_two_ways, T1, T2, T) :- related(R, A, B, T1, T2), stated(S, A, B, T), differ(R, S), A < B.
conflict(has_none, C, T) :- no_sibling(A, C), stated(sibling, _, A, T).
conflict(has_none, C, T) :- no_child(A, C), stated(child, _, A, T).
conflict(has_none, C, T) :- no_spouse(A, C), stated(spouse, _, A, T).

#show conflict/3.
#show conflict/4.
#show related/5.
