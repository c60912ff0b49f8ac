from .sorting import complaints as complaints, hidden_by as hidden_by
