% What two people are to each other, through any number of others. Needs `chains`.
%
% Only for ask_kin ask_relative
% Reads    kin(A, Word, B, T)             A is B's mother, son...
%          sex(A, Sex, T)                 by a pronoun
%          usual_sex(A, Sex)              by the given name alone
%          ask_kin(A, B), ask_relative(B, Word)
% Derives  answer, because, rule

% A tie, and its words for a man, a woman and either.
words(parent, "father", "mother", "parent";      child, "son", "daughter", "child";
      sibling, "brother", "sister", "sibling";   spouse, "husband", "wife", "spouse";
      grandparent, "grandfather", "grandmother", "grandparent";
      grandchild, "grandson", "granddaughter", "grandchild";
      uncle, "uncle", "aunt", "uncle or aunt";   nephew, "nephew", "niece", "nephew or niece";
      cousin, "cousin", "cousin", "cousin";
      parent_in_law, "father-in-law", "mother-in-law", "parent-in-law";
      child_in_law, "son-in-law", "daughter-in-law", "child-in-law";
      sibling_in_law, "brother-in-law", "sister-in-law", "sibling-in-law").
word(R, "male", W)    :- words(R, W, _, _).
word(R, "female", W)  :- words(R, _, W, _).
word(R, "unknown", W) :- words(R, _, _, W).

reverse(parent, child; grandparent, grandchild; uncle, nephew; parent_in_law, child_in_law;
        sibling, sibling; spouse, spouse; cousin, cousin; sibling_in_law, sibling_in_law).
reverse(S, R) :- reverse(R, S).

% One's R's S is one's U, in a family with no second marriages.
sure(parent, parent, grandparent;       parent, sibling, uncle;          parent, child, sibling;
     parent, spouse, parent;            sibling, sibling, sibling;       sibling, parent, parent;
     sibling, grandparent, grandparent; grandparent, spouse, grandparent; sibling, uncle, uncle;
     spouse, parent, parent_in_law;     parent_in_law, spouse, parent_in_law; spouse, sibling, sibling_in_law;
     spouse, parent_in_law, parent;     child, parent, spouse;           uncle, child, cousin;
     cousin, sibling, cousin).
% These may be a tie by marriage instead, so they are tried only when nothing else is left.
likely(child, grandparent, parent;      child, uncle, sibling;           uncle, parent, grandparent;
       uncle, spouse, uncle;            grandparent, grandchild, sibling; uncle, nephew, sibling;
       grandchild, grandparent, spouse; parent, nephew, cousin;          sibling, nephew, child;
       grandparent, child, parent;      uncle, sibling, uncle;           child_in_law, child, grandchild).

% Each round doubles the length of the chains.
round(0..8).
joins(R, S, U, N) :- sure(R, S, U), round(N).
joins(R, S, U, N) :- likely(R, S, U), round(N), N >= 4.

asks_of_family :- ask_kin(_, _).
asks_of_family :- ask_relative(_, _).
tie(B, R, A, 0)     :- asks_of_family, kin(A, W, B, _), word(R, _, W), A != B.
tie(B, S, A, N)     :- tie(A, R, B, N), reverse(R, S).
tie(A, R, B, N + 1) :- tie(A, R, B, N), round(N + 1).
tie(A, U, C, N + 1) :- tie(A, R, B, N), tie(B, S, C, N), joins(R, S, U, N), round(N + 1), A != C.
surest(A, R, B, N)  :- tie(A, _, B, 8), (N, R) = #min { (M, S) : tie(A, S, B, M) }.

% The surest sign of a person's sex: a word for them, their first pronoun, their spouse, their name.
sign_of_sex(A, 0, S) :- kin(A, W, _, _), word(R, S, W), S != "unknown", R != cousin.
sign_of_sex(A, 1, S) :- sex(A, S, T), T <= Later : sex(A, _, Later).
sign_of_sex(A, 2, S) :- kin(_, W, A, _), word(spouse, Other, W), (S, Other) = ("male", "female"; "female", "male").
sign_of_sex(A, 3, S) :- usual_sex(A, S).
sex_of(A, S)         :- tie(A, _, _, 0), (_, S) = #min { (N, Sex) : sign_of_sex(A, N, Sex); (4, "unknown") }.

answer(0, W) :- ask_kin(A, B), surest(B, R, A, _), sex_of(A, S), word(R, S, W).
seeks(B, A)  :- ask_kin(A, B).

relative(A)  :- ask_relative(B, W), word(R, S, W), surest(B, R, A, _), sex_of(A, Sex), S = ("unknown"; Sex).
answer(0, A) :- relative(A).
seeks(B, A)  :- ask_relative(B, _), A = #min { X : relative(X) }, relative(A).

link(A, B, W, T) :- asks_of_family, kin(A, W, B, T).
link(B, A, W, T) :- asks_of_family, kin(A, W, B, T).
rule("family ties are followed from one person to the next") :- asks_of_family, step(2, _).
rule("a tie that could be by blood or by marriage is taken to be by blood") :- seeks(B, A), surest(B, _, A, N), N > 4.
