package io.tieredstore.sample.account;

import io.tieredstore.sample.web.Fields;
import io.tieredstore.sample.web.Problem;
import java.net.URI;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/accounts")
class AccountController {

    record NewAccount(@Nullable String handle) {}

    record AccountView(String id, String handle) {

        static AccountView of(Account account) {
            return new AccountView(String.valueOf(account.id()), account.handle());
        }
    }

    private static final Pattern HANDLE = Pattern.compile("\\w{1,30}");

    private final AccountRepository accounts;

    AccountController(AccountRepository accounts) {
        this.accounts = accounts;
    }

    @PostMapping
    ResponseEntity<AccountView> create(@RequestBody NewAccount request) {
        String handle = canonical(Fields.required("handle", request.handle()));
        try {
            Account account = accounts.save(new Account(null, handle));
            return ResponseEntity.created(URI.create("/accounts/" + account.id()))
                    .body(AccountView.of(account));
        } catch (DuplicateKeyException e) {
            throw new Problem(HttpStatus.CONFLICT, "The handle '" + handle + "' is taken.", "Choose another.");
        }
    }

    @GetMapping("/{id}")
    AccountView fetch(@PathVariable long id) {
        return AccountView.of(accounts.require(id));
    }

    @GetMapping
    AccountView fetchByHandle(@RequestParam String handle) {
        return accounts.findByHandle(canonical(handle))
                .map(AccountView::of)
                .orElseThrow(() -> new Problem(
                        HttpStatus.NOT_FOUND, "No account has the handle '" + handle + "'.", "Check its spelling."));
    }

    // @Unique compares exactly, and Ann should not be able to pass for ann.
    private static String canonical(String handle) {
        if (!HANDLE.matcher(handle).matches()) {
            throw Problem.badRequest("The handle is not valid.", "Use 1 to 30 ASCII letters, digits or underscores.");
        }
        return handle.toLowerCase(Locale.ROOT);
    }
}
