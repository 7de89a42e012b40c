package io.tieredstore.sample.post;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.Ids;
import java.util.HashMap;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/** Joins posts and their counters, with one round trip for a whole page. */
@Component
public class PostViews {

    private static final Logger log = LoggerFactory.getLogger(PostViews.class);

    private final PostStatsRepository stats;
    private final Ids ids;

    PostViews(PostStatsRepository stats, Ids ids) {
        this.stats = stats;
        this.ids = ids;
    }

    public PostView of(Post post) {
        return of(List.of(post)).get(0);
    }

    public List<PostView> of(List<Post> posts) {
        List<Long> postIds =
                posts.stream().map(post -> requireNonNull(post.id())).toList();
        var counted = new HashMap<Long, PostStats>();
        try {
            stats.findAllById(postIds).forEach(found -> counted.put(found.postId(), found));
            postIds.forEach(id -> counted.putIfAbsent(id, new PostStats(id, 0, 0, 0)));
        } catch (DataAccessException e) {
            log.warn("Posts are shown without their counters: {}", e.getMessage());
        }
        return posts.stream()
                .map(post -> PostView.of(post, counted.get(post.id()), ids))
                .toList();
    }
}
