package io.tieredstore.sample.post;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.Ids;
import io.tieredstore.sample.web.Fields;
import io.tieredstore.sample.web.JsonLines;
import io.tieredstore.sample.web.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PostImportController {

    record Line(
            @Nullable Long authorId,
            @Nullable String text,
            @Nullable String createdAt) {}

    record Imported(int stored, Stream<String> ids) {}

    private final PostRepository posts;
    private final Ids ids;
    private final JsonLines jsonLines;

    PostImportController(PostRepository posts, Ids ids, JsonLines jsonLines) {
        this.posts = posts;
        this.ids = ids;
        this.jsonLines = jsonLines;
    }

    @PostMapping(
            path = "/posts/import",
            consumes = {JsonLines.NDJSON, JsonLines.JSONL})
    Imported importPosts(HttpServletRequest request) throws IOException {
        // Eight bytes a post is all that outlives its batch.
        LongStream.Builder storedIds = LongStream.builder();
        var unconfirmedIds = new ArrayList<Long>();
        try {
            int stored = jsonLines.store(request, Line.class, this::toPost, batch -> {
                batch.forEach(post -> unconfirmedIds.add(requireNonNull(post.id())));
                posts.insertAll(batch);
                unconfirmedIds.forEach(storedIds::add);
                unconfirmedIds.clear();
            });
            return new Imported(stored, storedIds.build().mapToObj(Long::toString));
        } catch (Problem problem) {
            throw problem.with("ids", storedIds.build().mapToObj(Long::toString))
                    .with("unconfirmedIds", unconfirmedIds.stream().map(String::valueOf));
        }
    }

    // The id is taken before the insert, so that the caller can look for a post whose commit went unanswered.
    private Post toPost(Line line) {
        long id = line.createdAt() == null ? ids.newId(0) : idAt(line.createdAt());
        return Post.checked(id, line.authorId(), line.text(), null);
    }

    private long idAt(String time) {
        try {
            return posts.newIdAt(Fields.time("createdAt", time));
        } catch (InvalidDataAccessApiUsageException e) {
            throw Problem.badRequest(
                    Objects.toString(e.getMessage()), "Change 'createdAt', or leave it out for the present time.");
        }
    }
}
