package io.tieredstore.sample.feed;

import io.tieredstore.sample.account.AccountRepository;
import io.tieredstore.sample.follow.FollowRepository;
import io.tieredstore.sample.post.Post;
import io.tieredstore.sample.post.PostRepository;
import io.tieredstore.sample.post.PostView;
import io.tieredstore.sample.post.PostViews;
import io.tieredstore.sample.web.Page;
import io.tieredstore.sample.web.Paging;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Feeds are merged when they are read, so a post is written once, however many follow its author. */
@RestController
@RequestMapping("/accounts/{id}")
class FeedController {

    private final PostRepository posts;
    private final FollowRepository follows;
    private final AccountRepository accounts;
    private final UnseenPosts unseenPosts;
    private final PostViews views;

    FeedController(
            PostRepository posts,
            FollowRepository follows,
            AccountRepository accounts,
            UnseenPosts unseenPosts,
            PostViews views) {
        this.posts = posts;
        this.follows = follows;
        this.accounts = accounts;
        this.unseenPosts = unseenPosts;
        this.views = views;
    }

    @GetMapping("/posts")
    Page<PostView> timeline(
            @PathVariable long id, @RequestParam @Nullable String cursor, @RequestParam @Nullable Integer limit) {
        accounts.require(id);
        return page(posts.findByAuthorIdOrderByIdDesc(id, Paging.position(cursor, Long::valueOf), Paging.limit(limit)));
    }

    @GetMapping("/feed")
    Page<PostView> feed(
            @PathVariable long id,
            @RequestParam @Nullable String cursor,
            @RequestParam @Nullable Integer limit,
            @RequestParam(defaultValue = "false") boolean unseen) {
        accounts.require(id);
        List<Long> authors =
                Stream.concat(Stream.of(id), follows.followeesOf(id).stream()).toList();
        ScrollPosition position = Paging.position(cursor, Long::valueOf);
        if (unseen) {
            Page<Long> found =
                    unseenPosts.find(id, authors, position, Paging.limit(limit).max());
            return new Page<>(views.of(posts.findAllById(found.items())), found.next());
        }
        return page(posts.findByAuthorIdInOrderByIdDesc(authors, position, Paging.limit(limit)));
    }

    private Page<PostView> page(Window<Post> window) {
        Page<Post> page = Page.of(window, post -> post, post -> String.valueOf(post.id()));
        return new Page<>(views.of(page.items()), page.next());
    }
}
