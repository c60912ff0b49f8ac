from .sorting import Complaint as Complaint, complaints as complaints, hidden_by as hidden_by
