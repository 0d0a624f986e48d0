//! Wait rules, their replay on a recording, and the diagnosis of each wait.
