package io.tieredstore.test;

import io.tieredstore.annotation.OnChange;
import io.tieredstore.listener.Change;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** Writes an entry for each change to a post, and listens to those in turn. */
class Auditor {
    final List<String> heard = new CopyOnWriteArrayList<>();
    private final Blog.AuditEntries entries;

    Auditor(Blog.AuditEntries entries) {
        this.entries = entries;
    }

    @OnChange(name = "posts", attempts = 1)
    void onPost(Change<Blog.Post> change) {
        if (change.after() != null && change.after().text().equals("poison")) {
            throw new IllegalArgumentException("This post cannot be audited");
        }
        entries.save(new Blog.AuditEntry(null, change.kind().name()));
    }

    @OnChange(name = "entries")
    void onEntry(Change<Blog.AuditEntry> change) {
        heard.add(change.kind() + " of "
                + Objects.requireNonNullElse(change.after(), change.before()).text());
    }
}
