"""Works out what SQL means: which column each name is, what each output holds, and which rows come out."""
