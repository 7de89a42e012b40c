package io.tieredstore.sample.post;

import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.sample.web.Fields;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** The id holds the time of posting, which picks the month's table. */
@Sharded(shards = 4, period = ShardPeriod.MONTH)
@IndexContent(owner = "authorId")
public record Post(
        @Id @Nullable Long id,
        long authorId,
        @Column(length = Post.MAX_CHARACTERS) String text,
        @Version @Nullable Long version) {

    public static final int MAX_CHARACTERS = 2000;

    static Post checked(@Nullable Long id, @Nullable Long authorId, @Nullable String text, @Nullable Long version) {
        return new Post(id, Fields.required("authorId", authorId), Fields.text("text", text, MAX_CHARACTERS), version);
    }
}
