package io.tieredstore.sample.demo;

import io.tieredstore.sample.account.AccountRepository;
import io.tieredstore.sample.post.Post;
import io.tieredstore.sample.web.Fields;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** What the page needs beyond the microblog's own interface. */
@RestController
@RequestMapping("/demo")
class DemoController {

    record Profile(String id, String handle, String name, String avatar) {}

    record Cast(List<Profile> accounts, List<String> devices) {}

    record Databus(boolean following) {}

    record NewText(@Nullable String text) {}

    private static final Logger log = LoggerFactory.getLogger(DemoController.class);

    private final Seed seed;
    private final AccountRepository accounts;
    private final SqlEdit sqlEdit;

    DemoController(Seed seed, AccountRepository accounts, SqlEdit sqlEdit) {
        this.seed = seed;
        this.accounts = accounts;
        this.sqlEdit = sqlEdit;
    }

    @EventListener
    void announce(ApplicationReadyEvent event) {
        log.info(
                "The demo is at http://127.0.0.1:{}",
                event.getApplicationContext().getEnvironment().getProperty("local.server.port"));
    }

    @GetMapping("/cast")
    Cast cast() {
        return new Cast(
                seed.members().stream()
                        .flatMap(member -> accounts
                                .findByHandle(member.handle())
                                .map(account -> new Profile(
                                        String.valueOf(account.id()), member.handle(), member.name(), member.avatar()))
                                .stream())
                        .toList(),
                Seed.DEVICES.stream().map(Seed.Device::name).toList());
    }

    @GetMapping("/databus")
    Databus databus() {
        return new Databus(sqlEdit.databusFollows());
    }

    @PostMapping("/posts/{id}/sql-edit")
    SqlEdit.Outcome editBySql(@PathVariable long id, @RequestBody NewText request) {
        return sqlEdit.run(id, Fields.text("text", request.text(), Post.MAX_CHARACTERS));
    }
}
