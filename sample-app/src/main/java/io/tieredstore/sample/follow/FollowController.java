package io.tieredstore.sample.follow;

import io.tieredstore.sample.account.AccountRepository;
import io.tieredstore.sample.web.Page;
import io.tieredstore.sample.web.Paging;
import io.tieredstore.sample.web.Problem;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/accounts/{id}")
class FollowController {

    /** Keeps a feed well within the number of owners that one query may name. */
    static final int MAX_FOLLOWING = 10_000;

    private final FollowRepository follows;
    private final AccountRepository accounts;

    FollowController(FollowRepository follows, AccountRepository accounts) {
        this.follows = follows;
        this.accounts = accounts;
    }

    @PutMapping("/following/{followeeId}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void follow(@PathVariable long id, @PathVariable long followeeId) {
        accounts.require(id);
        accounts.require(followeeId);
        if (id == followeeId) {
            throw Problem.badRequest("An account cannot follow itself.", "Its own posts are in its feed already.");
        }
        Follow follow = Follow.of(id, followeeId);
        if (follows.countByFollowerId(id) >= MAX_FOLLOWING && !follows.existsById(follow.id())) {
            throw new Problem(
                    HttpStatus.CONFLICT, "An account may follow " + MAX_FOLLOWING + " others.", "Unfollow one first.");
        }
        follows.save(follow);
    }

    @DeleteMapping("/following/{followeeId}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void unfollow(@PathVariable long id, @PathVariable long followeeId) {
        follows.deleteById(Follow.key(id, followeeId));
    }

    @GetMapping("/following")
    Page<String> following(
            @PathVariable long id, @RequestParam @Nullable String cursor, @RequestParam @Nullable Integer limit) {
        accounts.require(id);
        ScrollPosition position = Paging.position(cursor, followeeId -> Follow.key(id, followeeId));
        return page(follows.findByFollowerIdOrderByIdAsc(id, position, Paging.limit(limit)), Follow::followeeId);
    }

    @GetMapping("/followers")
    Page<String> followers(
            @PathVariable long id, @RequestParam @Nullable String cursor, @RequestParam @Nullable Integer limit) {
        accounts.require(id);
        ScrollPosition position = Paging.position(cursor, followerId -> Follow.key(followerId, id));
        return page(follows.findByFolloweeIdOrderByIdAsc(id, position, Paging.limit(limit)), Follow::followerId);
    }

    private static Page<String> page(Window<Follow> window, ToLongFunction<Follow> other) {
        return Page.of(window, follow -> Long.toString(other.applyAsLong(follow)), Function.identity());
    }
}
