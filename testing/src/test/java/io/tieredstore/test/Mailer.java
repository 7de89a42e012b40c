package io.tieredstore.test;

import org.springframework.stereotype.Service;

/** Stands for the rest of the application. */
@Service
class Mailer {}
