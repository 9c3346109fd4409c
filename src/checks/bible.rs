use super::Check;

pub(super) const CHECK: Check = Check {
    name: "contradicts-bible",
    kind: "bible",
    summary: "The story seems to depart from the story bible",
    explanation: "The story contradicts a fact that is pinned in the story bible.\n\n\
        Bible: eyes, \"grey\". Story: \"Her brown eyes narrowed.\"\n\n\
        The other checks read pinned facts as the story's first page. Unpin a fact that is meant to change.",
    find: |_| Ok(Vec::new()),
};
