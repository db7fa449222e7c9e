"""Ways of turning a study into folds of trials. `settings.PROTOCOLS` lists those that the user chooses from."""
