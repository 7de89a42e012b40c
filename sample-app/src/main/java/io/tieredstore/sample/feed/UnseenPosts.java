package io.tieredstore.sample.feed;

import io.tieredstore.sample.post.PostRepository;
import io.tieredstore.sample.post.Seen;
import io.tieredstore.sample.post.SeenRepository;
import io.tieredstore.sample.web.Page;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;
import org.springframework.stereotype.Component;

/** Walks a feed's ids past those that its reader has seen, so that only the others need loading. */
@Component
class UnseenPosts {

    private static final Limit IDS_AT_ONCE = Limit.of(200);
    private static final int MAX_STEPS = 5;

    private final PostRepository posts;
    private final SeenRepository seen;

    UnseenPosts(PostRepository posts, SeenRepository seen) {
        this.posts = posts;
        this.seen = seen;
    }

    /** The walk is bounded, so a page can be short, or empty, and still have a next one. */
    Page<Long> find(long reader, List<Long> authors, ScrollPosition start, int limit) {
        var unseen = new ArrayList<Long>();
        ScrollPosition position = start;
        for (int step = 1; ; step++) {
            Window<Long> window = posts.findIdsByAuthorIdInOrderByIdDesc(authors, position, IDS_AT_ONCE);
            List<Long> ids = window.getContent();
            List<Boolean> wasSeen = seen.mightContainEach(
                    ids.stream().map(id -> new Seen(reader, id)).toList());
            int examined = 0;
            for (; examined < ids.size() && unseen.size() < limit; examined++) {
                if (!wasSeen.get(examined)) {
                    unseen.add(ids.get(examined));
                }
            }
            if (examined == ids.size() && !window.hasNext()) {
                return new Page<>(unseen, null);
            }
            if (unseen.size() == limit || step == MAX_STEPS) {
                return new Page<>(unseen, ids.get(examined - 1).toString());
            }
            position = window.positionAt(examined - 1);
        }
    }
}
