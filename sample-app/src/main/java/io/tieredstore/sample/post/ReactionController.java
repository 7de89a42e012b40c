package io.tieredstore.sample.post;

import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Counts likes, reposts and views. It keeps no list of who liked what, so every request counts. */
@RestController
@RequestMapping("/posts/{id}")
class ReactionController {

    record Count(long count) {}

    private final PostRepository posts;
    private final PostStatsRepository stats;
    private final SeenRepository seen;

    ReactionController(PostRepository posts, PostStatsRepository stats, SeenRepository seen) {
        this.posts = posts;
        this.stats = stats;
        this.seen = seen;
    }

    @PostMapping("/likes")
    Count like(@PathVariable long id) {
        posts.require(id);
        return new Count(stats.incrementLikes(id, 1));
    }

    @DeleteMapping("/likes")
    Count unlike(@PathVariable long id) {
        posts.require(id);
        return new Count(stats.incrementLikes(id, -1));
    }

    @PostMapping("/reposts")
    Count repost(@PathVariable long id) {
        posts.require(id);
        return new Count(stats.incrementReposts(id));
    }

    @PostMapping("/views")
    Count view(@PathVariable long id, @RequestParam @Nullable Long viewer) {
        posts.require(id);
        if (viewer != null) {
            seen.add(new Seen(viewer, id));
        }
        return new Count(stats.incrementViews(id));
    }
}
