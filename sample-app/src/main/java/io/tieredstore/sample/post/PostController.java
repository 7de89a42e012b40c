package io.tieredstore.sample.post;

import io.tieredstore.sample.web.Fields;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/posts")
class PostController {

    record NewPost(@Nullable Long authorId, @Nullable String text) {}

    record Edit(@Nullable String text, @Nullable Long version) {}

    private final PostRepository posts;
    private final PostStatsRepository stats;
    private final PostViews views;

    PostController(PostRepository posts, PostStatsRepository stats, PostViews views) {
        this.posts = posts;
        this.stats = stats;
        this.views = views;
    }

    @PostMapping
    ResponseEntity<PostView> create(@RequestBody NewPost request) {
        Post post = posts.save(Post.checked(null, request.authorId(), request.text(), null));
        return ResponseEntity.created(URI.create("/posts/" + post.id())).body(views.of(post));
    }

    @GetMapping("/{id}")
    PostView fetch(@PathVariable long id) {
        return views.of(posts.require(id));
    }

    /** Saves with the version that the client saw, so it cannot overwrite an edit that it has not seen. */
    @PutMapping("/{id}")
    PostView edit(@PathVariable long id, @RequestBody Edit edit) {
        long version = Fields.required("version", edit.version());
        return views.of(posts.save(Post.checked(id, posts.require(id).authorId(), edit.text(), version)));
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable long id) {
        posts.deleteById(id);
        stats.deleteById(id);
    }
}
